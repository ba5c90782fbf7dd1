export { auth } from './auth.svelte';
export { pb, requestHeaders } from './client';
export { requestTimeout, slowRequest } from './deadline';
export { errorMessage, fieldErrors, statusOf } from './errors';
export type * from './types';
