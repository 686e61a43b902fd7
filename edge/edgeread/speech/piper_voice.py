"""Run as a script: for each line of input, write the length of a WAV on a line, then the WAV."""

import io
import os
import sys
import wave


def serve(voice_path: str, length_scale: float) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from piper import PiperVoice, SynthesisConfig

    voice, config = PiperVoice.load(voice_path), SynthesisConfig(length_scale=length_scale)
    for line in sys.stdin.buffer:
        sound = io.BytesIO()
        with wave.open(sound, "wb") as file:
            file.setparams((1, 2, voice.config.sample_rate, 0, "NONE", ""))
            for chunk in voice.synthesize(line.decode(), config):
                file.writeframes(chunk.audio_int16_bytes)
        sys.stdout.buffer.write(b"%d\n%b" % (len(sound.getvalue()), sound.getvalue()))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(sys.argv[1], float(sys.argv[2]))
