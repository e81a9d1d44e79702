package rest

import (
	"context"

	"example.com/guard/internal/server/admission"
)

func (h handlers) PreviewErasure(ctx context.Context, r PreviewErasureRequestObject) (PreviewErasureResponseObject, error) {
	out, err := h.s.PreviewErasure(ctx, admission.Caller(ctx), r.Params)
	return PreviewErasure200JSONResponse(out), err
}

func (h handlers) EraseRecord(ctx context.Context, r EraseRecordRequestObject) (EraseRecordResponseObject, error) {
	out, err := h.s.EraseRecord(ctx, admission.Caller(ctx), *r.Body)
	return EraseRecord200JSONResponse(out), err
}
