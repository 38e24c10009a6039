"""The work behind each command. A workflow takes settings, returns a value and prints nothing."""
