"""The light as a program: each line on standard input is a press."""

import os
import select

while os.read(0, 100):
    print("on")
    while select.select([0], [], [], 30)[0] and os.read(0, 100):
        pass
    print("off")
