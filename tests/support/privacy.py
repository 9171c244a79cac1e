"""Whether other users of the machine could read a file."""

import stat

from tests.support.platforms import WINDOWS

if WINDOWS:
    import win32security

_EVERYONE, _SIGNED_IN, _USERS = "S-1-1-0", "S-1-5-11", "S-1-5-32-545"


def is_private(path):
    if not WINDOWS:
        return not stat.S_IMODE(path.stat().st_mode) & 0o077
    descriptor = win32security.GetFileSecurity(str(path), win32security.DACL_SECURITY_INFORMATION)
    access = descriptor.GetSecurityDescriptorDacl()
    allowed = {
        win32security.ConvertSidToStringSid(access.GetAce(at)[2]) for at in range(access.GetAceCount())
    }
    return allowed.isdisjoint({_EVERYONE, _SIGNED_IN, _USERS})


def open_to_all(folder):
    if WINDOWS:
        descriptor = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
            "D:(A;OICI;FA;;;WD)", 1
        )
        win32security.SetFileSecurity(str(folder), win32security.DACL_SECURITY_INFORMATION, descriptor)
    else:
        folder.chmod(0o755)
