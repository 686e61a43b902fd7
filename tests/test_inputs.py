"""Files and arrays as people have them give the same reading as a clean PNG, or a clear refusal."""

import io
import resource
import struct
import sys
import zlib
from collections import Counter

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageDraw, ImageFont

from edgeread import InputError, Lexicon, ModelError, Reader, TooLargeError
from edgeread.core.paths import MODELS
from edgeread.inputs import images, pixels
from scenes import LIBRARY, centres, edgeread, page

Turn = Image.Transpose
# What a camera stores for each EXIF orientation, given the upright picture.
STORED = {
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_90,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_270,
}


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientations(reader, photo, kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(
        photo.transpose(STORED[orientation]) if orientation > 1 else photo, kind, exif=exif
    )
    for reading in (reader.read(data), reader.read(Image.open(io.BytesIO(data)))):
        assert (reading.text, reading.width, reading.height) == (LIBRARY, 640, 400)
        np.testing.assert_allclose(centres(reading), centres(reader.read(photo)), atol=5)


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        ("P", "PNG"),
        ("L", "PNG"),
        ("LA", "PNG"),
        ("RGBA", "PNG"),
        ("CMYK", "JPEG"),
        ("CMYK", "TIFF"),
        ("F", "TIFF"),
        ("I", "TIFF"),
        ("P", "GIF"),
        ("RGB", "BMP"),
        ("RGB", "AVIF"),
        ("RGB", "PPM"),
        ("YCbCr", "JPEG"),
    ],
)
def test_modes_and_formats(reader, photo, mode, kind):
    image = photo.quantize() if mode == "P" else photo.convert(mode)
    assert reader.read(saved(image, kind, progressive=True)).text == LIBRARY


@pytest.mark.parametrize("bits", [1, 8, 10, 12, 16])
def test_bit_depths(reader, photo, bits):
    grey = np.asarray(photo.convert("L"))
    samples = grey > 170 if bits == 1 else grey.astype(np.uint16) << bits - 8
    for image in (
        samples,
        saved(Image.fromarray(samples), "PNG"),
        saved(Image.fromarray(samples), "TIFF"),
    ):
        assert reader.read(image).text == LIBRARY


@pytest.mark.parametrize("ink", ["white", "black", "grey", "yellow"])
def test_letters_that_exist_only_in_the_alpha_channel(reader, ink):
    image = Image.new("RGBA", (640, 400), ink)
    image.putalpha(page("Hidden words", ink=255, ground=0, mode="L"))
    forms = [saved(form, "PNG") for form in (image, image.convert("LA"), image.quantize())]
    for form in (*forms, np.asarray(image), np.asarray(image.convert("LA"))):
        assert reader.read(form).text == "Hidden words"


@pytest.mark.parametrize("inks", [("black", "white"), ("white", "black"), ("navy", "yellow")])
def test_light_and_dark_letters_on_one_transparent_picture(reader, inks):
    image = page([(60, 60, "Do"), (210, 60, "enter")], ink=inks[0], ground=0, mode="RGBA")
    image.alpha_composite(page([(120, 60, "NOT")], ink=inks[1], ground=0, mode="RGBA"))
    for form in (saved(image, "PNG"), np.asarray(image)):
        assert reader.read(form).text == "Do NOT enter"


def test_outlined_letters_on_a_transparent_picture(reader):
    image, font = Image.new("RGBA", (640, 200)), ImageFont.load_default(40)
    ImageDraw.Draw(image).text(
        (60, 60), "See you later", "white", font, stroke_width=2, stroke_fill="black"
    )
    assert reader.read(image).text == "See you later"


@pytest.mark.parametrize("where", [np.s_[7, 9], np.s_[7:9, 9:11], np.s_[:, 9]])
@pytest.mark.parametrize(
    ("kind", "white", "hot"),
    [
        ("u2", 255, 65535),
        ("u2", 1023, 65535),
        ("f4", 1, 200),
        ("f4", 1, np.inf),
        ("f4", 1, np.nan),
        ("i4", 255, -9),
    ],
)
def test_a_sensors_faulty_pixels_change_nothing_else(photo, where, kind, white, hot):
    samples = (np.asarray(photo.convert("L")) / 255 * white).astype(kind)
    clean = next(images.pages(samples)).pixels[:, 11:, 0]
    samples[where] = hot
    for form in (samples, saved(Image.fromarray(samples), "TIFF")):
        assert np.array_equal(np.atleast_3d(next(images.pages(form)).pixels)[:, 11:, 0], clean)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("mode", "size"), [("L", (554, 346)), ("RGB", (320, 200))])
def test_strips_join_to_a_picture_reduced_only_to_the_limit(
    photo, monkeypatch, orientation, mode, size
):
    monkeypatch.setattr(pixels, "STRIP_PIXELS", 20_000)
    monkeypatch.setattr(pixels, "KEPT_BYTES", 320 * 200 * 3)
    upright = photo.convert(mode)
    stored = upright.transpose(STORED[orientation]) if orientation > 1 else upright
    result = pixels.from_image(stored.convert("RGB"), orientation)
    assert np.abs(result.astype(int) - upright.resize(size, Image.Resampling.HAMMING)).max() <= 2


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "AVIF", "HEIF"])
def test_later_frames_are_read_or_said_to_be_left(reader, kind):
    pillow_heif.register_heif_opener()
    frames = [
        page([(x, 20, text)], (320, 96))
        for x, text in [(20, "Gate open"), (30, "Gate open"), (20, "Gate shut")]
    ]
    data = saved(frames[0], kind, save_all=True, append_images=frames[1:])
    assert [(r.page, r.text) for r in reader.read_pages(data)] == [
        (1, "Gate open"),
        (3, "Gate shut"),
    ]
    with pytest.warns(UserWarning, match="only its first frame"):
        assert reader.read(data).text == "Gate open"


def test_a_scanned_pdf_is_read_page_by_page_at_its_own_resolution(
    reader, photo, tmp_path, monkeypatch
):
    second = page("Second page", (500, 300), mode="L").convert("1", dither=Image.Dither.NONE)
    photo.save(tmp_path / "scan.pdf", save_all=True, append_images=[second], resolution=300)
    assert images.in_folder(tmp_path) == [tmp_path / "scan.pdf"]
    assert [(r.page, r.text, r.width) for r in reader.read_pages(tmp_path / "scan.pdf")] == [
        (1, LIBRARY, 640),
        (2, "Second page", 500),
    ]
    data = saved(photo, "PDF")
    with pytest.raises(InputError, match="damaged PDF"):
        reader.read(data[:900])
    with pytest.raises(TooLargeError, match="60000x60000"):
        reader.read(
            data.replace(b"/Width 640", b"/Width 60000").replace(b"/Height 400", b"/Height 60000")
        )
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(InputError, match=r"edgeread\[pdf\]"):
        reader.read(data)


def test_avif_on_an_older_pillow_names_the_cause(reader, photo, monkeypatch):
    data = saved(photo.reduce(8), "AVIF")
    monkeypatch.delitem(Image.OPEN, "AVIF")
    with pytest.raises(InputError, match="newer Pillow"):
        reader.read(data)


@pytest.mark.parametrize(("ir", "opset"), [(99, 13), (8, 99)])
def test_a_model_that_is_too_new_is_not_called_damaged(tmp_path, ir, opset):
    import onnx

    model = onnx.load(MODELS / "verifier.onnx")
    model.ir_version, model.opset_import[0].version = ir, opset
    onnx.save(model, tmp_path / "new.onnx")
    with pytest.raises(ModelError, match="too new for ONNX Runtime"):
        Reader(recognizer=tmp_path / "new.onnx")


@pytest.mark.parametrize(
    ("word", "entry"), [("Prednisolone", "prednisone"), ("inactive", "active")]
)
@pytest.mark.parametrize("confidence", [0.7, 0.99])
def test_a_word_is_never_replaced_by_a_shorter_entry(word, entry, confidence):
    assert Lexicon([entry], strict=True).accept(word, confidence) is None
    assert Lexicon([entry]).accept(word, confidence) == (word, confidence)


def test_a_strict_lexicon_drops_a_sure_word_near_an_entry():
    assert Lexicon(["typical"], strict=True).accept("atypical", 0.99) is None


def test_heic_through_its_extra_or_a_message_that_names_it(reader, photo, monkeypatch):
    file = io.BytesIO()
    pillow_heif.from_pillow(photo).save(file)
    assert reader.read(file.getvalue()).text == LIBRARY
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(InputError, match=r"edgeread\[heic\]"):
        reader.read(file.getvalue())


def test_every_page_of_a_tiff(reader):
    data = saved(
        page("First page"),
        "TIFF",
        save_all=True,
        append_images=[page("Second page", (500, 300), mode="L")],
    )
    assert [(r.page, r.text, r.width) for r in reader.read_pages(data)] == [
        (1, "First page", 640),
        (2, "Second page", 500),
    ]
    with pytest.raises(InputError, match="read_pages"):
        reader.read(data)


def test_arrays_in_any_layout(reader, photo):
    rgb, expected = np.asarray(photo), reader.read(photo)
    assert not rgb.flags.writeable
    padded = np.pad(rgb, ((0, 0), (0, 9), (0, 1)))
    for array in (
        np.asfortranarray(rgb),
        padded[:, :640],
        rgb[::-1].copy()[::-1],
        rgb / 255,
        rgb.astype(">i4"),
        rgb.astype("f4"),
    ):
        assert reader.read(array) == expected
    assert reader.read(rgb[:, :, ::-1].copy(), bgr=True) == expected


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.zeros((3, 40, 50), np.uint8), r"\(3, 40, 50\)"),
        (np.zeros(9, np.uint8), r"\(9,\)"),
        (np.zeros((0, 9), np.uint8), "no pixels"),
        (np.zeros((9, 9), complex), "complex"),
        (np.full((9, 9), np.nan), "nan"),
        (np.full((9, 9), -5), "-5"),
        ([[0]], "list"),
        (b"", "empty"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not an image"),
    ],
)
def test_what_is_no_image_is_refused_by_name(reader, image, cause):
    with pytest.raises(InputError, match=cause):
        reader.read(image)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "GIF", "WEBP", "BMP"])
def test_damage_gives_a_reading_or_one_line(reader, photo, kind):
    data, rng = saved(photo.reduce(4), kind), np.random.default_rng(0)
    with pytest.raises(InputError):
        reader.read(data[: len(data) // 2])
    for _ in range(25):
        spoilt = np.frombuffer(data, np.uint8).copy()
        spoilt[rng.integers(0, 200, 3)] = rng.integers(0, 256, 3)
        try:
            assert reader.read(spoilt.tobytes()).width > 0
        except InputError as error:
            assert "\n" not in str(error)


def memory_cap():
    resource.setrlimit(resource.RLIMIT_AS, (500 << 20,) * 2)


@pytest.mark.parametrize("side", [17_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(reader, tmp_path, side):
    data = bytearray(saved(Image.new("L", (1, 1)), "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "huge.png").write_bytes(data)
    result = edgeread("read", tmp_path / "huge.png", preexec_fn=memory_cap)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "256 megapixels" in result.stderr
    limit = Image.MAX_IMAGE_PIXELS
    with pytest.raises(TooLargeError):
        reader.read(bytes(data))
    assert limit == Image.MAX_IMAGE_PIXELS


def test_a_200_megapixel_jpeg_is_read_in_500_megabytes(tmp_path):
    page([(9000, 7000, "Grand Hotel")], (16320, 12240), 900).save(tmp_path / "big.jpg")
    result = edgeread("read", tmp_path / "big.jpg", "--format", "tsv", preexec_fn=memory_cap)
    rows = [row.split("\t") for row in result.stdout.splitlines()]
    assert (result.stderr, rows[1][8:10], rows[-2][-1], rows[-1][-1]) == (
        "",
        ["16320", "12240"],
        "Grand",
        "Hotel",
    )
    assert abs(int(rows[-2][6]) - 9040) < 100


def test_a_large_transparent_png_needs_little_beyond_its_four_bytes_a_pixel(tmp_path):
    image = page([(900, 700, "Grand Hotel")], (8000, 6000), 400, ground=0, mode="RGBA")
    image.save(tmp_path / "big.png", compress_level=1)
    result = edgeread("read", tmp_path / "big.png", preexec_fn=memory_cap)
    assert (result.stderr, result.stdout) == ("", "Grand Hotel\n")


def test_no_cap_drops_words_from_a_dense_page(reader):
    words = np.random.default_rng(0).choice(
        "every single word must come back from this very long page".split(), (200, 25)
    )
    reading = reader.read(page([" ".join(row) for row in words], (3200, 6400), 24, mode="L"))
    assert sum(a.text == b for a, b in zip(reading.words, words.ravel(), strict=True)) > 4950


@pytest.mark.parametrize(("factor", "share"), [(3, 0.93), (4, 0.52)])
def test_the_smallest_print_of_a_reduced_page_is_read(reader, factor, share):
    lines = ["every single word must come back from this very long page"] * 12
    reading = reader.read(page(lines, (800, 520), 24, mode="L").reduce(factor))
    printed = Counter(" ".join(lines).split())
    right = printed & Counter(word.text for word in reading.words)
    assert right.total() > share * printed.total()
