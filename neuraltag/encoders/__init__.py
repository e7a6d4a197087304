"""Encoders score each tag at each word. The one for `type: NAME` is in the module NAME."""
