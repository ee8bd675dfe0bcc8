/* No surface at all: it only bounds the medium of its Interior. */
surface boundary()
{
    Oi = 0;
    Ci = 0;
}
