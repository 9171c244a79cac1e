"""Making a folder that other users of the machine cannot open."""

import sys
from pathlib import Path


def make_private_folder(folder: Path) -> None:
    """Creates a folder, or closes an empty one. A folder that holds other things is not ours to lock."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        _close_to_others(folder)


if sys.platform == "win32":
    import ctypes

    # Full control for the system, administrators and the user, here and in all below. Nothing is inherited.
    _ACCESS = "D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;FA;;;{user})"
    _ACCESS_LIST = 4
    _TOKEN_USER = 1
    _OWN_TOKEN = ctypes.c_void_p(-4)

    def _close_to_others(folder: Path) -> None:
        """Sets an access list, since Windows has no modes. A drive that keeps none, as FAT, stays open."""
        security, descriptor = ctypes.windll.advapi32, ctypes.c_void_p()
        access = _ACCESS.format(user=_current_user())
        _check(
            security.ConvertStringSecurityDescriptorToSecurityDescriptorW(
                access, 1, ctypes.byref(descriptor), None
            )
        )
        security.SetFileSecurityW(str(folder), _ACCESS_LIST, descriptor)
        ctypes.windll.kernel32.LocalFree(descriptor)

    def _current_user() -> str:
        """Returns the user's security identifier. The owner's would not do: it may be the administrators'."""
        security, user, text = ctypes.windll.advapi32, (ctypes.c_void_p * 32)(), ctypes.c_wchar_p()
        size = ctypes.c_uint32(ctypes.sizeof(user))
        _check(security.GetTokenInformation(_OWN_TOKEN, _TOKEN_USER, user, size, ctypes.byref(size)))
        _check(security.ConvertSidToStringSidW(ctypes.c_void_p(user[0]), ctypes.byref(text)))
        identifier = str(text.value)
        ctypes.windll.kernel32.LocalFree(text)
        return identifier

    def _check(succeeded: int) -> None:
        if not succeeded:
            raise ctypes.WinError()

else:

    def _close_to_others(folder: Path) -> None:
        folder.chmod(0o700)
