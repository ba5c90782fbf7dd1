// The "client" that MCP's conformance suite runs. It hands the scenario to mcp_conformance_test.go, which has
// Chatkeep play it, and ends when that has.
const [test, url] = process.argv.slice(2);
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
await fetch(test, { method: 'POST', body: JSON.stringify({ ...context, url }) });
