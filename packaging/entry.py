"""Where a bundle starts. Its child processes start here too."""

import multiprocessing

multiprocessing.freeze_support()

from hookscope.__main__ import main  # noqa: E402  # A child needs none of the command line.

main()
