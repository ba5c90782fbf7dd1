export { default } from '../../../tests/browser/prettier.config.js';
