"""Whether the Hugging Face Hub answers. Its clients would retry for minutes, or wait for ever."""


def ask_hub(repository: str) -> Exception | None:
    """Why the Hub does not give this model now, if it does not. The cache may still have it."""
    import huggingface_hub as hub

    try:
        hub.model_info(repository, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
    except Exception as error:  # the client passes on those of its HTTP library
        return error
    return None
