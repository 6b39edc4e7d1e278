"""The same models in MLServer, which takes and gives columns."""

import joblib
from mlserver import MLModel
from mlserver.codecs import PandasCodec
from mlserver.types import InferenceRequest, InferenceResponse


class Runtime(MLModel):
    async def load(self) -> bool:
        self.model = joblib.load(self.settings.parameters.uri)
        return True

    async def predict(self, payload: InferenceRequest) -> InferenceResponse:
        table = self.decode_request(payload, default_codec=PandasCodec)
        return PandasCodec.encode_response(self.name, self.model.predict(table))
