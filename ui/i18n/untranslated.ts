import { englishOf, isTranslating, type Source, type SyntaxNode } from './source';

/** Names of products, formats and keys, which are the same in every language. */
const names = new RegExp(
  '\\b(?:' +
    [
      'Chatkeep|Telegram|Slack|Open WebUI|Claude|Anthropic|Ollama|Azure OpenAI|Gemini|Mistral|Groq|Brave Search',
      'Markdown|Atom|Python|Authorization: Bearer|Enter|Escape|Shift|Ctrl|Mod|Alt',
    ].join('|') +
    ')\\b',
  'g',
);

const textAttribute = /^(?:aria-label|alt|empty|hint|label|lead|message|placeholder|title)$/;
const textProperty = /^(?:action|badge|detail|hint|label|message|title)$/;
/** A placeholder may show what to type, such as an address or a model's name. */
const example = /^\S*[-_/]\S*$/;

const hasWords = (text: string) => /\p{L}{2}/u.test(text.replace(names, ''));
const startsLikeSentence = (text: string) =>
  /^[A-Z][a-z’]+(?:$|[ .,:?…])/.test(text.replace(names, '').trim());
const isFunction = ({ type }: SyntaxNode) => type.includes('Function');

/** Whether a string ends up on the screen as it is, judged by where it stands. */
function isShown(node: SyntaxNode, text: string, ancestors: SyntaxNode[]): boolean {
  const [parent] = ancestors;
  if (node.type === 'Text') {
    if (parent?.type === 'Attribute')
      return textAttribute.test(parent.name) && hasWords(text) && !example.test(text);
    return parent?.type === 'Fragment' && ancestors[1]?.name !== 'code' && hasWords(text);
  }
  // The value that an expression gives is also given by the conditions around it.
  const holder = ancestors.find(
    ({ type }) => !/^(?:Conditional|Logical)Expression$|^TemplateLiteral$/.test(type),
  );
  if (!holder || !startsLikeSentence(text)) return false;
  // What must stay in English says so by the name of its property.
  if (holder.key?.name === 'english') return false;
  if (holder.type === 'Property')
    return holder.key !== node && (textProperty.test(holder.key.name) || text.includes(' '));
  if (holder.type === 'ExpressionTag' || holder.callee?.name === 'toast') return true;
  // Errors and the console are often for developers alone.
  const isForDevelopers = holder.type === 'NewExpression' || holder.callee?.object?.name === 'console';
  return text.includes(' ') && !isForDevelopers && !isTranslating(holder);
}

function faultOf(node: SyntaxNode, ancestors: SyntaxNode[]): string | undefined {
  if (isTranslating(node)) {
    if (englishOf(node).some(({ value }) => typeof value !== 'string'))
      return 'the English must be a plain literal';
    const isInModule = ancestors.at(-1)?.context === 'module';
    return isInModule && !ancestors.some(isFunction) ? 'this runs before the language has loaded' : undefined;
  }
  const text =
    node.type === 'TemplateElement' ? node.value.cooked : node.type === 'Text' ? node.data : node.value;
  const isString = typeof text === 'string' && ['Text', 'Literal', 'TemplateElement'].includes(node.type);
  return isString && isShown(node, text, ancestors) ? `"${text.trim()}" does not go through t()` : undefined;
}

/** The places where a source shows text that cannot be translated. */
export function untranslatedIn({ path, code, walk }: Source): string[] {
  const faults: string[] = [];
  walk((node, ancestors) => {
    const fault = faultOf(node, ancestors);
    if (fault) faults.push(`${path}:${code.slice(0, node.start).split('\n').length}: ${fault}`);
  });
  return faults;
}
