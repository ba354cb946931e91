"""Makes Mutter pair the X11 window whose id is the argument with an empty Wayland surface of another program.

Xwayland names a window's surface by a number that is unique only within its own connection, and Mutter takes the next
surface with that number from any program. This script announces a number that Xwayland does not use, and then
creates surfaces until one has it.
"""

import ctypes
import os
import socket
import struct
import sys
import time

SURFACE_ID = 500
CLIENT_MESSAGE, SUBSTRUCTURE_REDIRECT = 33, 1 << 20
DISPLAY, REGISTRY, COMPOSITOR = 1, 2, 3


def announce_surface(window: int) -> None:
    xlib = ctypes.CDLL("libX11.so.6")
    xlib.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(xlib.XOpenDisplay(None))
    atom = xlib.XInternAtom(display, b"WL_SURFACE_ID", False)
    event = struct.pack("iLiPLLil", CLIENT_MESSAGE, 0, True, 0, window, atom, 32, SURFACE_ID).ljust(192, b"\0")
    xlib.XSendEvent(display, xlib.XDefaultRootWindow(display), False, ctypes.c_long(SUBSTRUCTURE_REDIRECT), event)
    xlib.XCloseDisplay(display)


def create_surfaces() -> None:
    with socket.socket(socket.AF_UNIX) as wayland:
        wayland.connect(os.path.join(os.environ["XDG_RUNTIME_DIR"], os.environ["WAYLAND_DISPLAY"]))
        events = wayland.makefile("rb")

        def request(target: int, opcode: int, arguments: bytes) -> None:
            wayland.sendall(struct.pack("IHH", target, opcode, 8 + len(arguments)) + arguments)

        def next_event() -> tuple[int, bytes]:
            sender, _, length = struct.unpack("IHH", events.read(8))
            return sender, events.read(length - 8)

        request(DISPLAY, 1, struct.pack("I", REGISTRY))
        while b"wl_compositor\0" not in (offer := next_event()[1]):
            pass
        request(REGISTRY, 0, offer + struct.pack("I", COMPOSITOR))
        for surface in range(COMPOSITOR + 1, SURFACE_ID + 1):
            request(COMPOSITOR, 0, struct.pack("I", surface))
        # The answer to this request shows that Mutter has handled the others.
        request(DISPLAY, 0, struct.pack("I", SURFACE_ID + 1))
        while next_event()[0] != SURFACE_ID + 1:
            pass


announce_surface(int(sys.argv[1], 0))
# Mutter has a second to read the announcement.
time.sleep(1)
create_surfaces()
