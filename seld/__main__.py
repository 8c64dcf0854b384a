import sys

from seld.cli.main import main

sys.exit(main())
