"""What-if questions: scenario files, drivers files and their answers."""
