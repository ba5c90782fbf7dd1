import type { ChatAddToolApproveResponseFunction, DynamicToolUIPart } from 'ai';

interface Props {
  part: DynamicToolUIPart;
  answer: ChatAddToolApproveResponseFunction;
}

export function ToolCall({ part, answer }: Props) {
  return (
    <>
      <code>
        {part.toolName}({JSON.stringify(part.input)})
      </code>{' '}
      {part.state === 'approval-requested' ? (
        <>
          <button onClick={() => void answer({ id: part.approval.id, approved: true })}>Allow</button>
          <button onClick={() => void answer({ id: part.approval.id, approved: false })}>Deny</button>
        </>
      ) : (
        (part.errorText ?? part.state)
      )}
    </>
  );
}
