"""A call checked against its operator's schema."""

from graphwright._schemas.catalogue import (
    first_use_version,
    has_domain,
    history,
    missing_operator,
    register_signature,
    signature_at,
)
from graphwright._schemas.conversion import convert_attribute
from graphwright._schemas.onnxruntime import MICROSOFT, runtime_signature
from graphwright._schemas.signature import AttributeSpec, Formal, Signature
