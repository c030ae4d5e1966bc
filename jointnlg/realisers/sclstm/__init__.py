"""The SC-LSTM of Wen et al. (2015). Its network knows only tokens and a vector."""
