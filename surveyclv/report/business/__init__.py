"""What is said of the whole business and of its plan."""
