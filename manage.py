#!/usr/bin/env python
"""The same commands as `rejoinder`."""

from rejoinder.cli import main

if __name__ == "__main__":
    main()
