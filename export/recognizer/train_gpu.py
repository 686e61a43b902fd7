"""Train a line recognizer on a CUDA GPU, while the processor's cores draw its strips."""

from export.recognizer.train import GPU, main

if __name__ == "__main__":
    main(GPU, __doc__)
