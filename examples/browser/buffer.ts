// isomorphic-git uses Node's Buffer. The bundler puts this one in its place.
export { Buffer } from "buffer/";
