"""From a torch model to a folder that tags without torch."""
