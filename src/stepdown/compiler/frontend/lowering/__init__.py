"""From the checked tree to the IR: every variable gets a slot, and every condition becomes branches."""
