"""Transformers: fine-tuning, pre-training, distillation and the ready ELECTRA models."""
