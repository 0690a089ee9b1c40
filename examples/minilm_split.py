"""Splits MiniLM in two after its third layer, and joins the halves again."""

import numpy as np
from huggingface_hub import hf_hub_download

import graphwright as gw

whole = gw.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
seam = "/encoder/layer.2/output/LayerNorm/Add_1_output_0"
front, back = whole.extract(outputs=seam), whole.extract(inputs=seam)
print("the second half takes", back.inputs)

joined = front.copy()
(result,) = joined.call_model(back, [x.value_name for x in back.inputs], inline=True)
joined.cut(outputs=result)
joined.rename({result.value_name: "last_hidden_state"})

ids = np.array([[101, 7592, 2088, 102]], np.int64)
feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
np.testing.assert_array_equal(
    joined.run(feeds)["last_hidden_state"], whole.run(feeds)["last_hidden_state"]
)
print("the joined model gives equal outputs")
