"""Lockstep's version, for the program, its man page and its packages."""

VERSION = "0.1.0"
