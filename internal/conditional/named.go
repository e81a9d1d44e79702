package conditional

import (
	"context"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

// Get reads vars.Object for a caller, as Read does for a write.
func (c *Client) Get(ctx context.Context, get *connector.Get, vars wire.Vars) wire.Observation {
	return c.Read(ctx, &connector.Operation{System: get.System, Object: get.Object, Timeout: get.System.Timeout}, vars)
}

// ReadNamed runs a named read. The outcome is Applied with its connector.ResultField, Absent, Denied or Retry.
func (c *Client) ReadNamed(ctx context.Context, read *connector.NamedRead, vars wire.Vars) wire.Observation {
	return c.read(ctx, &connector.Operation{System: read.System, Timeout: read.System.Timeout}, read, vars)
}
