/** The bundle is a script, and cannot import. There this module stands for the one of its loader. */
export const importFile = (url: string) => import(url);
