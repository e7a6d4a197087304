"""What a config may say (`schema`), and how one is read and checked (`parsing`)."""
