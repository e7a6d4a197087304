"""Whether the Hugging Face Hub answers. Its clients would retry for minutes, or wait for ever."""

from neuraltag.errors import ModelError, first_line

TRANSFORMERS_CONFIG = "config.json"


def ask_hub(repository: str) -> Exception | None:
    """Why the Hub does not give this model now, if it does not. The cache may still have it."""
    import huggingface_hub as hub

    try:
        url = hub.hf_hub_url(repository, TRANSFORMERS_CONFIG)
        hub.get_hf_file_metadata(url, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
    except hub.errors.EntryNotFoundError:  # one of our models has no such file
        return None
    except Exception as error:  # the client passes on those of its HTTP library
        return error
    return None


def not_fetched(repository: str, error: Exception) -> ModelError:
    import huggingface_hub as hub

    if hub.is_offline_mode():
        reason = "is not in the Hugging Face cache. Check the name, or unset HF_HUB_OFFLINE"
    elif isinstance(error, hub.errors.RepositoryNotFoundError):
        reason = "the Hugging Face Hub gives no such model. Check the name. "
        reason += "A private or gated model needs `hf auth login`"
    elif isinstance(error, hub.errors.HfHubHTTPError):
        reason = f"the Hugging Face Hub refused it with status {error.response.status_code}. "
        reason += "Check the name, and any proxy"
    else:
        reason = f"the Hugging Face Hub is out of reach ({first_line(error)}). Check the connection"
    return ModelError(f"{repository} is not a folder, and {reason}.")
