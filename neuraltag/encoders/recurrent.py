"""The LSTM layer that the BiLSTM and a transformer's top share."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding


class BothWays(nn.Module):
    """A bidirectional LSTM layer that never reads padding.

    Packing would do that too, but forgoes the fused CPU kernel. Here the second LSTM reads each
    sentence reversed in place, so for both of them the padding comes after the words.
    """

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.back = nn.LSTM(input_size, hidden_size, batch_first=True)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        if states.is_cuda and torch.is_autocast_enabled("cuda"):
            with torch.autocast("cuda", enabled=False):  # cuDNN may take float16, which underflows
                return self.forward(states.float(), lengths)
        B, T, _ = states.shape
        places = torch.arange(B * T, device=states.device).view(B, T)
        mirrored = places[:, :1] + (lengths[:, None] - 1 - places[0]) % T

        def reverse(values: Tensor) -> Tensor:
            return embedding(mirrored, values.flatten(0, 1))

        return torch.cat([self.ahead(states)[0], reverse(self.back(reverse(states))[0])], dim=2)
