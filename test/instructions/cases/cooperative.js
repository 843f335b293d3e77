// The first of the programs that test/cooperative generates.
import { generate } from "../../cooperative/program.js";

export default Array.from({ length: 40 }, (_, number) => generate(`cooperative program ${number}`));
