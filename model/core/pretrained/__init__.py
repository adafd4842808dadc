"""Pretrained models, and the devices that run them. torch is imported only on use."""
