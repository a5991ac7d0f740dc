"""`python -m theodolite` is the same as `theo`."""

import sys

from theodolite.cli.client import main

sys.exit(main())
