"""The exceptions that edgeread raises. Each message is one line that names the thing at fault."""


class EdgereadError(Exception):
    """The base of the family."""


class InputError(EdgereadError):
    """An image, array or video can't be read."""


class TooLargeError(InputError):
    """An image has more pixels than the limit, or than memory allows."""


class ModelError(EdgereadError):
    """A model file is missing, damaged or made for other code."""


class SettingsError(EdgereadError):
    """An option, a settings file or a lexicon is wrong."""


class DeviceError(EdgereadError):
    """A camera, speech engine, translator or button failed."""


def reason(error: BaseException) -> str:
    """Another library's exception as a short phrase, without the path that it may repeat."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())
