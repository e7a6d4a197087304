"""What a config may say (`schema`, `models`), and how one is read and checked (`parsing`)."""
