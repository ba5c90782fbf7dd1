export { auth } from './auth.svelte';
export { pb } from './client';
export { requestTimeout, slowRequest } from './deadline';
export { errorMessage, fieldErrors, statusOf } from './errors';
export type * from './types';
