"""GIVE's treasure hunt: buttons, doors, alarms, a safe and a trophy."""
