"""Networks with random weights, saved as the hub has the real ones."""

from string import ascii_lowercase

import torch
import transformers
from safetensors.torch import save_file

from theodolite.perception.segment import vocabulary

SMALL = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}


def save_sam3(folder):
    """As the hub has it: the detector is a part of the video model."""
    tokens = [*ascii_lowercase, *(f"{letter}</w>" for letter in ascii_lowercase), "<|startoftext|>", "<|endoftext|>"]
    backbone = {
        "model_type": "sam3_vit_model",
        "num_hidden_layers": 2,
        "image_size": 56,
        "window_size": 2,
        "global_attn_indexes": [1],
    }
    config = transformers.Sam3Config(
        vision_config={"backbone_config": SMALL | backbone | {"pretrain_image_size": 28}, "fpn_hidden_size": 32},
        text_config=SMALL
        | {
            "model_type": "clip_text_model",
            "num_hidden_layers": 1,
            "vocab_size": len(tokens),
            "max_position_embeddings": 32,
        },
        geometry_encoder_config=SMALL | {"num_layers": 1},
        detr_encoder_config=SMALL | {"num_layers": 1},
        detr_decoder_config=SMALL | {"num_layers": 1, "num_queries": 6},
        mask_decoder_config={"hidden_size": 32, "num_attention_heads": 2},
    )
    weights = {
        f"detector_model.{name}": value + 0.2 * torch.randn_like(value)
        for name, value in transformers.Sam3Model(config).state_dict().items()
    }
    transformers.Sam3VideoConfig(detector_config=config).save_pretrained(folder)
    save_file(weights | {"tracker_model.unused": torch.ones(1)}, folder / "model.safetensors")
    tokenizer = transformers.CLIPTokenizer({token: number for number, token in enumerate(tokens)}, [])
    images = transformers.Sam3ImageProcessor(size={"height": 56, "width": 56})
    transformers.Sam3Processor(images, tokenizer).save_pretrained(folder)


def save_grounding_dino(folder):
    """The network knows its separators by their numbers in BERT's vocabulary."""
    words = {*" ".join(vocabulary.EVERYDAY).split(), "arm", "##chair", "red", "guitar"}
    known = {0: "[PAD]", 100: "[UNK]", 101: "[CLS]", 102: "[SEP]", 103: "[MASK]", 1012: ".", 1029: "?"}
    known |= dict(enumerate(sorted(words), 200))
    tokenizer = transformers.BertTokenizer({known.get(number, f"[unused{number}]"): number for number in range(1030)})
    swin = {"model_type": "swin", "embed_dim": 8, "depths": [1] * 4, "num_heads": [1] * 4, "window_size": 2}
    config = transformers.GroundingDinoConfig(
        backbone_config=swin | {"out_indices": [2, 3, 4]},
        text_config=SMALL | {"model_type": "bert", "num_hidden_layers": 1, "vocab_size": 1030},
        d_model=64,
        num_queries=6,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
    )
    network = transformers.GroundingDinoForObjectDetection(config)
    torch.nn.init.constant_(network.model.decoder.layer_norm.weight, 0.1)  # or every chance is 0 or 1
    network.save_pretrained(folder)
    images = transformers.GroundingDinoImageProcessor(size={"shortest_edge": 64, "longest_edge": 128})
    transformers.GroundingDinoProcessor(images, tokenizer).save_pretrained(folder)


def save_sam2(folder):
    """At its released size. With the library's own small initial weights, every mask would round to nothing."""
    network = transformers.Sam2VideoModel(transformers.Sam2VideoConfig())
    for layer in network.mask_decoder.modules():
        if isinstance(layer, torch.nn.Linear | torch.nn.ConvTranspose2d):
            torch.nn.init.kaiming_normal_(layer.weight)
    torch.nn.init.constant_(network.mask_decoder.pred_obj_score_head.proj_out.bias, 20)  # the thing is in view
    network.save_pretrained(folder)
