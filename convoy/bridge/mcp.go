package bridge

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"drover/convoy/api"
)

// mcpHandler serves the pass's tools. It keeps no sessions, so the token is the only identity.
func (p *Pass) mcpHandler() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "drover", Version: api.Version}, nil)
	for _, tool := range p.tools {
		server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Input},
			func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return mcpResult(p.call(ctx, tool.Name, request.Params.Arguments))
			})
	}
	// The library would refuse an unknown tool itself, without the bridge's code.
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil && !slices.Contains(p.ToolNames(), call.Params.Name) {
				return mcpResult(p.call(ctx, call.Params.Name, nil))
			}
			return next(ctx, method, request)
		}
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, PropagateRequestCancellation: true})
}

func mcpResult(r Reply, failure error) (*mcp.CallToolResult, error) {
	if failure != nil {
		refusal, err := json.Marshal(refusalOf(failure))
		return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: string(refusal)}}}, err
	}
	result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(r.JSON)}}}
	if r.Picture != nil {
		result.Content = append(result.Content, &mcp.ImageContent{MIMEType: "image/png", Data: r.Picture})
	}
	return result, nil
}
