"""What a bot's author is told: trials, diagnoses and reports."""
