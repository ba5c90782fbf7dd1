import { lazy } from '../lib/lazy.svelte';

export const highlighter = lazy(() => import('./highlight'));
export const codeTools = lazy(() => import('./CodeTools.svelte'));
export const typesetter = lazy(() => import('./typeset'));
export const repairer = lazy(() => import('./repair'));
