import type { Plugin } from 'vite';

/** A library's file, and the statements in it that keep the bundler from dropping what the app never calls. */
const cuts: [file: RegExp, cut: (code: string) => string][] = [
  // The app builds its own elements from marked's tokens. The ready-made `marked()` holds on to its HTML renderer.
  [
    /marked\/lib\/marked\.esm\.js$/,
    (code) =>
      code.replace(
        /var \w+=new \w+;function \w+\(\w,\w\)\{return \w+\.parse\(.*export\{(.*?)\}/s,
        (_, names) => {
          return `export{${names.match(/\w+ as (?:Lexer|Tokenizer)\b/g).join()}}`;
        },
      ),
  ],
  // Only a superuser may call these services.
  [
    /pocketbase\.es\.mjs$/,
    (code) => code.replace(/,this\.(?:logs|settings|backups|crons|sql)=new \w+Service\(this\)/g, ''),
  ],
];

/** Takes about 4 KB off the first screen. The build fails if a new version of a library no longer matches. */
export function withoutUnusedCode(): Plugin {
  return {
    name: 'without-unused-code',
    apply: 'build',
    transform: {
      filter: { id: cuts.map(([file]) => file) },
      handler(code, id) {
        const [, cut] = cuts.find(([file]) => file.test(id))!;
        const shorter = cut(code);
        if (shorter === code) this.error(`${id} has changed: see build/unusedCode.ts`);
        return { code: shorter, map: null };
      },
    },
  };
}
