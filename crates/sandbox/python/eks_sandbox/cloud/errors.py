"""AWS's errors, in each service's wire format."""

import json
from xml.sax.saxutils import escape

from werkzeug import Response

_STATUS = {"ResourceNotFoundException": 404, "ResourceInUseException": 409, "AccessDenied": 403}
_XML_SERVICES = {"autoscaling", "cloudformation", "iam", "sts"}


class AwsError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code

    def response(self, service: str) -> Response:
        status = _STATUS.get(self.code, 400)
        error = f"<Error><Code>{self.code}</Code><Message>{escape(str(self))}</Message></Error>"
        if service == "ec2":
            return Response(f"<Response><Errors>{error}</Errors></Response>", status, content_type="text/xml")
        if service in _XML_SERVICES:
            return Response(f"<ErrorResponse>{error}</ErrorResponse>", status, content_type="text/xml")
        body = json.dumps({"__type": self.code, "message": str(self)})
        return Response(body, status, {"x-amzn-ErrorType": self.code}, content_type="application/json")


def require(condition: object, message: str, code: str = "InvalidParameterException") -> None:
    """Refuses the call unless the condition holds."""
    if not condition:
        raise AwsError(code, message)
