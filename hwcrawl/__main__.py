import sys

from hwcrawl.cli import main

sys.exit(main())
