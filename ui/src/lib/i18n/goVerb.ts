/** Where one of the server's sentences has a value. Its translation has {1}, {2} and so on. */
export const goVerb = /%[sdq]/g;
