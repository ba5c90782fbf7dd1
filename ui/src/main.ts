import { mount } from 'svelte';
import './styles/base.css';
import App from './App.svelte';
import { ignoreDoublePresses } from './lib/doublePress.svelte';
import { followLanguage } from './lib/i18n/follow';
import { startRouter } from './lib/router.svelte';
import { registerServiceWorker } from './pwa/register';
import { findRoute } from './routes';

ignoreDoublePresses();
startRouter((path) => findRoute(path) !== undefined);
void followLanguage().then(() => mount(App, { target: document.body }));
registerServiceWorker();
