"""The pages of a PDF as pictures, through pypdfium2."""

import math
import threading
from typing import IO, Any

from PIL import Image

from edgeread.errors import InputError
from edgeread.inputs.pixels import KEPT_BYTES, check_size, is_colourless

DRAWN_SCALE = 200 / 72  # pixels a point for type and drawings: 6-point print is 16 pixels high
SCAN_SHARE = 0.1  # of a page: a smaller image is a logo, whose resolution doesn't matter
GLANCE_PIXELS = 1_000_000  # of a rendering that only shows whether a page has colours
_library = threading.Lock()  # PDFium may be used by one thread at a time, whatever the document


def _own_scale(page: Any) -> float:
    """Pixels a point: the scan's own resolution, and enough for whatever else is on the page."""
    from pypdfium2 import PdfImage

    scales = []
    for item in page.get_objects():
        if not isinstance(item, PdfImage):
            scales.append(DRAWN_SCALE)
            continue
        width, height = item.get_px_size()
        check_size(width, height)
        a, b, c, d, _, _ = item.get_matrix().get()
        area = abs(a * d - b * c)
        large = area > SCAN_SHARE * math.prod(page.get_size())
        scales.append(math.sqrt(width * height / area) if large else DRAWN_SCALE)
    return max(scales, default=DRAWN_SCALE)


def _rendered(page: Any, scale: float, most_pixels: float, grey: bool = False) -> Image.Image:
    scale = min(scale, math.sqrt(most_pixels / math.prod(page.get_size())))
    # The size is rounded up, and a scan is sharpest when that lands on its own.
    bitmap = page.render(scale * (1 - 1e-5), grayscale=grey)
    try:
        image: Image.Image = bitmap.to_pil()
        return image.copy() if grey else image  # a grey one shares the bitmap's memory
    finally:
        bitmap.close()


class Document:
    def __init__(self, file: IO[bytes]) -> None:
        try:
            import pypdfium2
        except ImportError:
            raise InputError("PDF needs the extra: pip install 'edgeread[pdf]'") from None
        with _library:
            try:
                self._pdf = pypdfium2.PdfDocument(file)
            except pypdfium2.PdfiumError as error:
                locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
                raise InputError("the PDF needs a password" if locked else "damaged PDF") from None
            self._pdf.init_forms()  # or what was typed into a form would be left out
            self.count = len(self._pdf)

    def picture(self, index: int) -> tuple[Image.Image, int, int]:
        """A page, perhaps reduced, and its width and height at full resolution."""
        with _library:
            page = self._pdf[index]
            try:
                scale = _own_scale(page)
                width, height = (max(round(side * scale), 1) for side in page.get_size())
                check_size(width, height)
                grey = 3 * width * height > KEPT_BYTES and is_colourless(
                    _rendered(page, scale, GLANCE_PIXELS)
                )
                return _rendered(page, scale, KEPT_BYTES / (1 if grey else 3), grey), width, height
            finally:
                page.close()

    def close(self) -> None:
        with _library:
            self._pdf.close()
