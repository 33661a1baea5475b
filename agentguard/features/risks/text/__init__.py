"""Text for the model that a person will not see, or would not accept."""
