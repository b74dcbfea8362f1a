# Drives the terminal for the test of `tscreport top`.
PACKAGES_TEST += tmux
