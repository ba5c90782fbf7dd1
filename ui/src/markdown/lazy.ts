import { lazy } from '../lib/lazy.svelte';

export const highlighter = lazy(() => import('./highlight'));
export const typesetter = lazy(() => import('./typeset'));
export const repairer = lazy(() => import('./repair'));
