#!/bin/sh
echo "Coverage reports need tools that this offline workspace does not have." >&2
exit 1
