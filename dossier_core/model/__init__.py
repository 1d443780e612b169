"""Pure values and rules. Nothing here touches a file."""
